"""Take a Linux process's rights away for good: Landlock for files, seccomp for all else.

Neither needs privileges, and both bind root as they bind anyone.
"""

import ctypes
import errno
import mimetypes
import os
import signal
import site
import struct
import sys
import sysconfig
from pathlib import Path

import logitkit
from logitkit.paths import COURSE

# Calls that touch nothing but the process itself and files that Landlock lets it open.
HARMLESS = """
    read readv pread64 write writev pwrite64 lseek sendfile copy_file_range close close_range
    dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate getdents getdents64 getcwd chdir fchdir
    stat lstat fstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink
    readlinkat mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 umask
    brk mmap munmap mremap mprotect madvise msync futex membarrier rseq set_robust_list
    set_tid_address rt_sigaction rt_sigprocmask rt_sigreturn rt_sigtimedwait sigaltstack
    restart_syscall alarm setitimer getitimer pause nanosleep clock_nanosleep clock_gettime
    clock_getres gettimeofday time times getrusage getrlimit sysinfo uname getrandom getcpu
    getpid getppid gettid getuid geteuid getgid getegid getgroups sched_yield sched_getaffinity
    poll ppoll select pselect6 epoll_create1 epoll_ctl epoll_wait epoll_pwait eventfd2
    recvfrom sendto getsockname exit exit_group
"""
# Landlock does not guard these. They report success and do nothing, so that shutil.copy works.
IGNORED = "chmod fchmod fchmodat utime utimes utimensat"
# The C library takes "no such call" as its cue to use the older one, whose flags we can see.
ABSENT = "clone3 openat2"

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446  # the same on every architecture
WRITE_FILE, READ_FILE, READ_DIR, TRUNCATE, REFER = 1 << 1, 1 << 2, 1 << 3, 1 << 14, 1 << 13
REMOVE_DIR, REMOVE_FILE, MAKE_DIR, MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8


def obstacle() -> str:
    """Say why this system cannot confine a process, or return "" if it can."""
    if sys.platform != "linux":
        return "confinement needs Linux"
    if _landlock_version() < 1:
        return "this Linux has no Landlock (it needs version 5.13 or later, with Landlock enabled)"
    try:
        ctypes.CDLL("libseccomp.so.2")
    except OSError:
        return "the libseccomp library is not installed"
    return ""


def readable() -> list[Path]:
    """List all that confined code may read: libraries, fonts, logitkit and the course's data.

    Not `sys.path`, which in an editable install holds the clone, with its solutions.
    """
    prefixes = {"/", "/usr", "/usr/local", sys.prefix, sys.base_prefix}
    paths: list[str | Path] = [
        *(Path(prefix, lib) for prefix in prefixes for lib in ("lib", "lib64")),
        *(sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")),
        *([site.getusersitepackages()] if site.ENABLE_USER_SITE else []),
        *("/usr/share/fonts", "/usr/share/zoneinfo", "/etc/ld.so.cache", "/etc/localtime"),
        *("/dev/urandom", "/proc/cpuinfo", "/proc/meminfo", "/sys/devices/system/cpu"),
        *map(str, mimetypes.knownfiles),  # openpyxl reads them as it is imported
        Path(logitkit.__file__).parent,
        COURSE / "data",
    ]
    return sorted({Path(path).resolve() for path in paths if os.path.exists(path)})


def confine(folder: Path, paths: list[Path]) -> None:
    """Leave this process able to read `paths`, to write in `folder`, and to do little else."""
    libc = ctypes.CDLL(None, use_errno=True)
    _checked(libc.prctl(38, 1, 0, 0, 0))  # PR_SET_NO_NEW_PRIVS
    _drop_capabilities(libc)
    calls = ctypes.CDLL("libseccomp.so.2")
    _restrict_files(libc, folder, paths)
    _restrict_calls(calls)


def die_with_parent() -> None:
    """Have Linux kill this process when its parent ends, however that happens."""
    _checked(ctypes.CDLL(None, use_errno=True).prctl(1, signal.SIGKILL, 0, 0, 0))


def _checked(result: int) -> int:
    if result < 0:
        raise OSError(ctypes.get_errno(), "a step of confinement failed")
    return result


def _landlock_version() -> int:
    return int(ctypes.CDLL(None).syscall(CREATE_RULESET, None, ctypes.c_size_t(0), 1))


def _drop_capabilities(libc: ctypes.CDLL) -> None:
    """Root keeps only its way past file modes, to reach a Python that another user owns."""
    header, sets = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    _checked(libc.capget(header, sets))
    kept = sets[0] & 0b110  # CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH
    _checked(libc.capset(header, (ctypes.c_uint32 * 6)(kept, kept)))


def _restrict_files(libc: ctypes.CDLL, folder: Path, paths: list[Path]) -> None:
    version = _landlock_version()
    known = (1 << min(12 + version, 15)) - 1  # 13 rights in version 1, then REFER, then TRUNCATE
    ruleset = _checked(libc.syscall(CREATE_RULESET, struct.pack("Q", known), ctypes.c_size_t(8), 0))
    change = WRITE_FILE | TRUNCATE | REFER | REMOVE_DIR | REMOVE_FILE | MAKE_DIR | MAKE_FILE
    rules = {path: READ_FILE | (READ_DIR if path.is_dir() else 0) for path in paths}
    rules[Path("/proc/self")] = READ_FILE | READ_DIR
    rules[Path(os.devnull)] = READ_FILE | WRITE_FILE | TRUNCATE
    rules[folder] = READ_FILE | READ_DIR | change
    for path, rights in rules.items():
        handle = os.open(path, os.O_PATH)
        _checked(libc.syscall(ADD_RULE, ruleset, 1, struct.pack("=Qi", rights & known, handle), 0))
        os.close(handle)
    _checked(libc.syscall(RESTRICT_SELF, ruleset, 0))
    os.close(ruleset)


def _restrict_calls(library: ctypes.CDLL) -> None:
    """Allow a list of system calls. Sockets, new processes and others' processes are not on it."""
    import fcntl
    import socket
    import termios

    allow, fail, everything = 0x7FFF0000, 0x50000, 2**64 - 1
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(fail | errno.EPERM))

    def rule(action: int, name: str, *tests: tuple[int, int, int]) -> None:
        """Each test is (argument, mask, the value that the masked argument must have)."""
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number >= 0:  # otherwise this architecture has no such call
            packed = b"".join(struct.pack("IIQQ", at, 7, mask, value) for at, mask, value in tests)
            _checked(library.seccomp_rule_add_array(context, action, number, len(tests), packed))

    for action, names in [(allow, HARMLESS), (fail, IGNORED), (fail | errno.ENOSYS, ABSENT)]:
        for name in names.split():
            rule(action, name)
    for name in ("listxattr", "llistxattr", "flistxattr"):
        rule(fail | errno.ENOTSUP, name)
    for name, at in [("open", 1), ("openat", 2)]:
        # Before its version 3, Landlock lets O_RDONLY | O_TRUNC empty any file that can be read.
        rule(allow, name, (at, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            rule(allow, name, (at, os.O_TRUNC | os.O_ACCMODE, os.O_TRUNC | mode))
    rule(allow, "clone", (0, 0x10000, 0x10000))  # CLONE_THREAD
    rule(allow, "prlimit64", (2, everything, 0))  # reading a limit, not setting one
    # asyncio wakes itself through such a pair, which cannot be aimed anywhere else.
    rule(allow, "socketpair", (0, 0xFFFFFFFF, socket.AF_UNIX), (1, 0xF, socket.SOCK_STREAM))
    for name in ("kill", "tgkill"):
        rule(allow, name, (0, 0xFFFFFFFF, os.getpid()))
    for command in ("F_DUPFD", "F_DUPFD_CLOEXEC", "F_GETFD", "F_SETFD", "F_GETFL", "F_SETFL"):
        rule(allow, "fcntl", (1, 0xFFFFFFFF, getattr(fcntl, command)))
    for request in ("TCGETS", "TIOCGWINSZ", "FIOCLEX", "FIONCLEX", "FIONBIO"):
        rule(allow, "ioctl", (1, 0xFFFFFFFF, getattr(termios, request)))
    _checked(library.seccomp_load(context))
