"""A running `logitkit mark`, for tests and for the benchmark."""

import signal
import subprocess
import sys

LAUNCH = [sys.executable, "-c", "from logitkit.cli import app; app()"]


class Server:
    def __init__(self, course, assignment, *options):
        self.command = [*LAUNCH, "mark", assignment, "--course", course, "--no-launch", *options]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self.command, stdout=subprocess.PIPE, text=True)
        self.links = {}
        while "http://" in (line := self.process.stdout.readline()):
            marker, _, link = line.strip().partition(": ")
            self.links[marker] = link
        assert self.links, line

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def finish(self):
        """Press Ctrl+C, and give what is then printed."""
        self.process.send_signal(signal.SIGINT)
        return self.process.communicate()[0]
