# Stores R's values for test_validating.py, test_reporting.py and test_foreign.py, beside this file.
# From the project's root: Rscript tests/reference/reporting.R
# Needs rms, pROC, MASS, nnet, survival, geepack, survey and jsonlite.

suppressMessages({library(splines); library(survival)})
read <- function(name, rows = Inf) {
  data <- read.csv(file.path("data", paste0(name, ".csv")), na.strings = "", stringsAsFactors = TRUE)
  head(data, rows)
}
exact <- list(epsilon = 1e-14, maxit = 100)
logistic <- function(formula, data) glm(formula, binomial, data, control = exact)
chile <- transform(
  read("chile"), sex = factor(sex, c("M", "F")), education = factor(education, c("P", "S", "PS")),
  vote = factor(vote, c("N", "Y", "U", "A"))
)
voters <- subset(chile, vote %in% c("Y", "N"))
hmda <- transform(read("hmda"), chist = factor(chist))
nhanes <- transform(
  read("nhanes"), race = factor(race, c("Hispanic", "white", "black", "other")),
  sex = factor(sex, c("male", "female"))
)

# Validation. The last case has few distinct fitted values, so nearly every row is tied.
cases <- list(
  sim_income = list(outcome ~ age + income, outcome ~ income, read("sim_income")),
  wells = list(switch == "yes" ~ distance + log(arsenic) + education, switch == "yes" ~ distance, read("wells")),
  contraception = list(use == "yes" ~ age + livch + urban, use == "yes" ~ livch, read("contraception")),
  hmda = list(deny == "yes" ~ chist + phist, deny == "yes" ~ phist, hmda)
)

# rms draws its resamples with `sample`. This one can be repeated in Python.
optimism <- function(model, reps) {
  state <- 1
  scope <- new.env(parent = asNamespace("rms"))
  scope$sample <- function(n, ...) sapply(seq_len(n), function(i) (state <<- (48271 * state) %% 2147483647) %% n + 1)
  scope$predab.resample <- `environment<-`(rms::predab.resample, scope)
  validate <- `environment<-`(rms:::validate.lrm, scope)
  x <- model.matrix(model)[, -1]
  y <- model$y
  found <- validate(rms::lrm(y ~ x, x = TRUE, y = TRUE, eps = 1e-9), B = reps)
  found <- unname(found[c("Dxy", "B", "Slope"), c("index.orig", "optimism", "index.corrected")])
  found[1, ] <- found[1, ] / 2 + c(0.5, 0, 0.5)
  found
}

validating <- function(case) {
  data <- case[[3]]
  odd <- seq_len(nrow(data)) %% 2 == 1
  y <- unname(logistic(case[[1]], data)$y[!odd])
  L <- unname(predict(logistic(case[[1]], data[odd, ]), data[!odd, ]))
  rival <- unname(predict(logistic(case[[2]], data[odd, ]), data[!odd, ]))
  curves <- lapply(list(L, rival), function(s) pROC::roc(y, s, direction = "<", quiet = TRUE))
  test <- pROC::roc.test(curves[[1]], curves[[2]], method = "delong", paired = TRUE)
  last <- function(model) unname(tail(coef(summary(model)), 1)[1, 1:2])
  # A tie can put a knot on the boundary, where ns has no basis.
  df <- if (quantile(L, 1 / 3) > min(L)) 3 else NA
  smooth <- if (!is.na(df)) predict(logistic(y ~ ns(L, 3), NULL), data.frame(L = range(L)), se.fit = TRUE)
  list(
    optimism = optimism(logistic(case[[1]], data), 10),
    aucs = unname(test$estimate), statistic = unname(test$statistic), p_value = test$p.value,
    interval = as.vector(test$conf.int),
    calibration = rbind(last(logistic(y ~ offset(L), NULL)), last(logistic(y ~ L, NULL))),
    curve_ends = if (!is.na(df)) unname(plogis(smooth$fit + outer(smooth$se.fit, qnorm(c(0.5, 0.025, 0.975)))))
  )
}

# Reports: every term, alone and adjusted, on the rows that the whole model can use.
wald <- function(b, V, df = Inf) {
  reach <- qt(0.975, df) * sqrt(diag(V))
  p <- pf(drop(b %*% solve(V, b)) / length(b), length(b), df, lower.tail = FALSE)
  list(ratios = unname(exp(cbind(b, b - reach, b + reach))), p_value = p)
}
by_term <- function(terms, fit, describe) {
  whole <- fit(terms)
  sapply(terms, simplify = FALSE, function(term) {
    list(Crude = describe(fit(term), term), Adjusted = describe(whole, term))
  })
}
own <- function(names, term) grep(paste0("(^|:)", gsub("([()])", "\\\\\\1", term)), names, value = TRUE)
by_wald <- function(model, term) {
  V <- vcov(model)
  b <- setNames(as.vector(t(coef(model))), head(rownames(V), length(coef(model))))
  wanted <- own(names(b), term)
  df <- if (inherits(model, "svyglm")) model$df.residual else Inf
  wald(b[wanted], V[wanted, wanted, drop = FALSE], df)
}
by_profile <- function(model, term) {
  wanted <- own(names(coef(model)), term)
  limits <- matrix(suppressMessages(confint(model, wanted)), ncol = 2)
  list(ratios = unname(exp(cbind(coef(model)[wanted], limits))), p_value = drop1(model, test = "LRT")[term, 5])
}
complete <- function(data, left, terms) data[complete.cases(data[all.vars(reformulate(terms, left))]), ]
binary <- function(left, terms, data, offset = NULL) {
  data <- complete(data, str2lang(left), terms)
  fit <- function(some) do.call(glm, list(reformulate(c(some, offset), str2lang(left)), binomial, data, control = exact))
  list(wald = by_term(terms, fit, by_wald), profile = by_term(terms, fit, by_profile))
}
designed <- function(left, terms, data, ...) {
  design <- survey::svydesign(data = data, ...)
  design <- design[complete.cases(data[all.vars(reformulate(terms, left))]), ]
  fit <- function(some) survey::svyglm(reformulate(some, left), design, family = quasibinomial, control = exact)
  list(wald = by_term(terms, fit, by_wald))
}

# Other kinds of model.
other <- function(left, terms, data, fit) {
  data <- complete(data, left, terms)
  fit_terms <- function(some) fit(reformulate(some, left), data)
  whole <- fit_terms(terms)
  list(
    estimate = unname(c(as.vector(t(coef(whole))), whole$zeta)),
    std_error = unname(sqrt(diag(vcov(whole)))), terms = by_term(terms, fit_terms, by_wald)
  )
}
ordinal <- function(formula, data) {
  model <- MASS::polr(formula, data, Hess = TRUE, control = list(reltol = 1e-15, maxit = 5000))
  MASS::polr(formula, data, start = c(coef(model), model$zeta), Hess = TRUE,
             control = list(reltol = 0, ndeps = rep(1e-5, length(coef(model)) + length(model$zeta))))
}
nominal <- function(formula, data) {
  nnet::multinom(formula, data, Hess = TRUE, trace = FALSE, reltol = 1e-16, abstol = 0, maxit = 5000)
}
conditional <- function(formula, data) clogit(update(formula, ~ . + strata(set)), data, eps = 1e-11)
gee <- function(formula, data) {
  data <- data[order(data$set), ]
  environment(formula) <- environment()
  geepack::geeglm(formula, binomial, data, id = set, control = geepack::geese.control(epsilon = 1e-12))
}
in_sets <- function(data, y) transform(head(data, 400), y = +head(y, 400), set = (0:399) %/% 5)
sets <- list(
  wells = with(list(d = read("wells")[seq(1, 2800, 7), ]), in_sets(d, d$switch == "yes")),
  hmda = in_sets(hmda, hmda$deny == "yes"),
  contraception = with(list(d = read("contraception")), in_sets(d, d$use == "yes"))
)
clustered <- list(wells = c("arsenic", "association"), hmda = c("lvrat", "phist"), contraception = c("age", "livch"))
graded <- list(
  chile = list("education", c("sex", "age"), chile[seq(1, 2700, 5), ]),
  hmda = list("chist", c("afam", "lvrat"), head(hmda, 1000)),
  contraception = list("livch", c("urban", "age"), read("contraception", 500))
)

jsonlite::write_json(
  list(
    validating = lapply(cases, validating),
    reports = list(
      chile = binary('vote == "Y"', c("education", "sex", "log(income)", "age"), voters),
      hmda = binary('deny == "yes"', c("chist", "phist", "lvrat"), hmda),
      wells = binary('switch == "yes"', c("association", "distance"), read("wells"), "offset(log(arsenic))"),
      nhanes = designed("high_chol", c("race", "age", "sex"), nhanes, ids = ~psu, strata = ~stratum, weights = ~weight, nest = TRUE)
    ),
    ordinal = lapply(graded, function(case) do.call(other, c(case, ordinal))),
    nominal = lapply(graded, function(case) do.call(other, c(case, nominal))),
    conditional = Map(function(data, terms) other("y", terms, data, conditional), sets, clustered),
    gee = Map(function(data, terms) other("y", terms, data, gee), sets, clustered)
  ),
  "tests/reference/reporting.json", auto_unbox = TRUE, digits = I(11), null = "null"
)
