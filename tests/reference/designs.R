# R's answers for survey designs, offsets, natural splines and drop1, stored in designs.json.
# Run from the project's root:  Rscript tests/reference/designs.R
# Needs survey, sandwich, numDeriv and jsonlite. The tests need only the JSON.

suppressPackageStartupMessages({ library(survey); library(splines) })
tight <- glm.control(epsilon = 1e-12, maxit = 25)

# NHANES has a real design. Every other gets a synthetic one, made from its row numbers.
read <- function(name) {
  data <- read.csv(sprintf("data/%s.csv", name), na.strings = c("", "NA"))
  i <- seq_len(nrow(data)) - 1
  data$shift <- sin(i) + 0.5
  if (name == "nhanes") return(data)
  transform(data, weight = 0.5 + (i * 37) %% 11 / 3, stratum = i %/% 200, psu = (i %/% 7) %% 4)
}
is_yes <- function(x) as.integer(x == "yes")
sets <- list(
  nhanes = transform(read("nhanes"), race = factor(race, c("Hispanic", "white", "black", "other")),
                     age = factor(age), sex = factor(sex, c("male", "female"))),
  chile = transform(read("chile"), yes = as.integer(vote == "Y"), sex = factor(sex, c("M", "F")),
                    education = factor(education, c("P", "S", "PS"))),
  wells = transform(read("wells"), switch = is_yes(switch), association = factor(association)),
  hmda = transform(read("hmda"), deny = is_yes(deny), chist = factor(chist), afam = factor(afam)),
  contraception = transform(read("contraception"), use = is_yes(use), livch = factor(livch),
                            urban = factor(urban)),
  menarche = read("menarche")
)
sets$contraception$some <- sets$contraception$weight * (sets$contraception$district > 3)
NEW <- c(2, 11, 20)  # the rows to predict

matrices <- function(m, new) {
  terms <- delete.response(terms(m))
  frame <- model.frame(terms, new, xlev = m$xlevels)
  list(X = model.matrix(terms, frame), offset = if (is.null(model.offset(frame))) 0 else model.offset(frame))
}

on_link <- function(m, new) with(matrices(m, new), list(
  log_odds = c(X %*% coef(m)) + offset, std_error = sqrt(diag(X %*% vcov(m) %*% t(X)))))

# The mean change in probability from a factor's baseline to its second level, by the delta method.
average_change <- function(m, rows, name, weights) {
  moved <- lapply(1:2, function(k) {
    rows[[name]][] <- levels(rows[[name]])[k]
    matrices(m, rows)
  })
  at <- function(k, b) weighted.mean(plogis(c(moved[[k]]$X %*% b) + moved[[k]]$offset), weights)
  change <- function(b) at(2, b) - at(1, b)
  g <- numDeriv::grad(change, coef(m))
  c(change(coef(m)), sqrt(c(g %*% vcov(m) %*% g)))
}

# glm's covariance comes from the step before its last, so each fit starts again from its answer.
survey_case <- function(name, formula, factor = NULL, ids = ~psu, strata = ~stratum,
                        weights = ~weight, keep = NULL) {
  data <- sets[[name]]
  design <- suppressWarnings(svydesign(ids, strata = strata, weights = weights, nest = length(all.vars(ids)) > 0, check.strata = FALSE, data = data))
  if (!is.null(keep)) design <- eval(bquote(subset(design, .(keep))))
  run <- function(f, d, b = NULL) suppressWarnings(eval(bquote(
    svyglm(.(f), d, family = quasibinomial(), control = tight, start = .(b)))))
  fit <- function(f, d) run(f, d, coef(run(f, d)))
  m <- fit(formula, design)
  tests <- lapply(drop.scope(m), function(term) regTermTest(m, term))
  used <- m$survey.design
  list(table = cbind(suppressWarnings(coef(summary(m))), confint(m)), covariance = vcov(m),
       df = m$df.residual, rows = sum(m$prior.weights > 0),
       drop1 = t(sapply(tests, function(t) c(t$df, t$Ftest, t$p))),
       new = on_link(m, data[NEW, ]),
       change = if (!is.null(factor)) average_change(m, used$variables, factor, weights(used)),
       crude = if (!is.null(factor)) suppressWarnings(coef(summary(fit(reformulate(
         c(factor, grep("^offset", rownames(attr(terms(m), "factors")), value = TRUE)),
         formula[[2]]), used)))))
}

chol <- high_chol ~ race + age + sex
surveys <- list(
  nhanes = survey_case("nhanes", chol, "sex"),
  nhanes_weights = survey_case("nhanes", chol, "sex", ids = ~1, strata = NULL),
  nhanes_strata = survey_case("nhanes", chol, "sex", ids = ~1),
  # This subgroup has no row in several clusters.
  nhanes_subgroup = survey_case("nhanes", high_chol ~ sex, "sex", keep = quote(race == "other" & age == "40-59")),
  chile = survey_case("chile", yes ~ ns(age, df = 3) + sex + education + log(income), "sex",
                      keep = quote(vote %in% c("Y", "N"))),
  wells = survey_case("wells", switch ~ distance * association + log(arsenic) + offset(shift), "association"),
  contraception = survey_case("contraception", use ~ age + urban + livch, "urban", ids = ~district,
                              strata = NULL, weights = NULL),
  contraception_zeros = survey_case("contraception", use ~ age + urban, "urban", ids = ~district,
                                    strata = NULL, weights = ~some),
  menarche = survey_case("menarche", cbind(menarche, total - menarche) ~ age, ids = ~1, strata = NULL)
)

# The root of Firth's adjusted score, X'(y - p + h (1/2 - p)), where h is the leverage.
firth <- function(X, y, offset, b) {
  for (step in 1:40) {
    p <- plogis(c(X %*% b) + offset)
    W <- X * sqrt(p * (1 - p))
    b <- b + c(solve(crossprod(W), crossprod(X, y - p + hat(W, FALSE) * (0.5 - p))))
  }
  b
}

plain_case <- function(name, formula, factor) {
  data <- sets[[name]]
  run <- function(...) do.call(glm, list(formula, binomial, data, control = tight, ...))
  m <- run(start = coef(run()))
  rows <- data[rownames(model.frame(m)), ]
  X <- model.matrix(m)
  offset <- if (is.null(m$offset)) 0 * m$y else m$offset
  held <- function(value) glm.fit(X[, -2], m$y, offset = offset + value * X[, 2], family = binomial(), control = tight)$deviance
  se <- sqrt(vcov(m)[2, 2])
  limits <- sapply(c(-1, 1), function(side) uniroot(
    function(b) held(b) - deviance(m) - qchisq(0.95, 1), coef(m)[2] + side * c(1, 3) * se, tol = 1e-12)$root)
  robust <- sandwich::vcovCL(m, cluster = rows$stratum * 4 + rows$psu, type = "HC0")
  list(table = coef(summary(m)), deviance = c(deviance(m), m$null.deviance, AIC(m)),
       drop1 = as.matrix(drop1(m, test = "LRT")[-1, c("Df", "LRT", "Pr(>Chi)")]),
       anova = anova(m)[-1, "Deviance"], limits = limits, held_at_zero = held(0) - deviance(m),
       new = with(predict(m, data[NEW, ], se.fit = TRUE), list(log_odds = fit, std_error = se.fit)),
       change = average_change(m, rows, factor, rep(1, nrow(rows))),
       cooks = head(cooks.distance(m)), robust = robust,
       firth = firth(X, m$y, offset, coef(m)))
}

plain <- list(
  wells = plain_case("wells", switch ~ distance + ns(arsenic, df = 4) + association + offset(shift), "association"),
  chile = plain_case("chile", yes ~ ns(age, 3) + sex * education + ns(log(income), df = 2), "sex"),
  hmda = plain_case("hmda", deny ~ pirat + afam + chist + offset(log(lvrat)) + offset(shift / 2), "afam"),
  contraception = plain_case("contraception", use ~ urban + ns(age, knots = c(-5, 5), Boundary.knots = c(-10, 15)) +
                               livch + offset(-shift), "urban")
)

at <- c(-3, 0.51, 1, 2.5, 9.65, 14)  # beyond both ends too
splines <- lapply(1:6, function(df) predict(ns(sets$wells$arsenic, df = df), at)[, , drop = FALSE])

# Firth's test of a factor: its coefficients are held at 0, and the penalty stays the whole model's.
rows <- head(sets$contraception, 80)
X <- model.matrix(~ age + livch, rows)
best <- function(free) optim(numeric(length(free)), function(b) {
  p <- plogis(c(X[, free] %*% b))
  -2 * sum(dbinom(rows$use, 1, p, log = TRUE)) - determinant(crossprod(X * sqrt(p * (1 - p))))$modulus
}, method = "BFGS", control = list(reltol = 1e-15, ndeps = rep(1e-5, length(free)), maxit = 1000))$value

results <- list(surveys = surveys, plain = plain, splines = splines, firth_drop = best(1:2) - best(1:5))
jsonlite::write_json(results, "tests/reference/designs.json", digits = I(13), auto_unbox = TRUE, null = "null")
