# One R peer on one job: peers.R LIBRARY METHOD FOLDER GRID. It prints the seconds and the test loss.
words <- commandArgs(TRUE)
width <- scan(file.path(words[3], "columns"), quiet = TRUE)
read_half <- function(half) {
  path <- file.path(words[3], paste0(half, ".f64"))
  cells <- matrix(readBin(path, "double", file.size(path) / 8), ncol = width + 1)
  colnames(cells) <- c("y", paste0("x", seq_len(width)))
  list(x = cells[, -1], y = cells[, 1])
}
train <- read_half("train")
test <- read_half("test")
rows <- length(train$y)
grid <- as.numeric(strsplit(words[4], ",")[[1]])
invisible(loadNamespace(words[1]))
doMC::registerDoMC(parallel::detectCores())

tuned <- function(lambda, type, ...) {
  fit <- glmnet::cv.glmnet(train$x, train$y, lambda = lambda, foldid = rep_len(1:10, rows), parallel = TRUE, ...)
  as.numeric(predict(fit, test$x, s = "lambda.min", type = type))
}

by_bic <- function() {
  fits <- leaps::regsubsets(train$x, train$y, nvmax = width, really.big = TRUE)
  slopes <- coef(fits, which.min(rows * log(fits$ress[-1]) + log(rows) * seq_len(width)))
  cbind(1, test$x[, names(slopes)[-1], drop = FALSE]) %*% slopes
}

# glmnet divides the squared error by 2n, and its ridge penalty by the response's standard deviation.
seconds <- system.time(predicted <- switch(words[2],
  ridge = tuned(grid * sd(train$y) / rows, "link", alpha = 0),
  lasso = tuned(grid / (2 * rows), "link"),
  "lasso-logistic" = tuned(grid / (2 * rows), "class", family = "binomial"),
  subset = by_bic()
))[["elapsed"]]
cat(seconds, mean((predicted - test$y)^2), "\n")
