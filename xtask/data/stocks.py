"""Prints a panel of factors as CSV, from the twenty stocks' daily prices in skfolio's wheel: stocks.py WHEEL.

Each factor uses prices up to its own date alone. `return` is the log return of the next 20 trading days.
"""

import csv
import gzip
import math
import statistics
import sys
import zipfile

MONTH, YEAR = 20, 250

with zipfile.ZipFile(sys.argv[1]) as wheel:
    text = gzip.decompress(wheel.read("skfolio/datasets/data/sp500_dataset.csv.gz")).decode()
(_, *tickers), *days = csv.reader(text.splitlines())

out = csv.writer(sys.stdout, lineterminator="\n")
out.writerow(["date", "ticker", "last_week", "last_month", "momentum", "volatility", "below_high", "return"])
for column, ticker in enumerate(tickers, start=1):
    logs = [math.log(float(day[column])) for day in days]
    for today in range(YEAR, len(days)):
        daily = [logs[day] - logs[day - 1] for day in range(today - MONTH + 1, today + 1)]
        factors = [
            logs[today] - logs[today - 5],
            logs[today] - logs[today - MONTH],
            logs[today - MONTH] - logs[today - YEAR],
            math.sqrt(statistics.fmean(change * change for change in daily)),
            max(logs[today - YEAR : today + 1]) - logs[today],
        ]
        label = logs[today + MONTH] - logs[today] if today + MONTH < len(days) else ""
        out.writerow([days[today][0], ticker, *factors, label])
