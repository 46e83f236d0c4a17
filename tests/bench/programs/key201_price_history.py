import logging
from pathlib import Path

import pandas as pd
import yfinance as yf

log = logging.getLogger(__name__)
DATA = Path("data/raw")


def bars(ticker: str, start: str, end: str, interval: str = "1d") -> pd.DataFrame:  # expect: KEY201 interval
    target = DATA / f"{ticker}_{start}_{end}.parquet"
    if target.is_file():
        log.info("using %s", target)
        return pd.read_parquet(target)
    frame = yf.download(ticker, start=start, end=end, interval=interval).dropna()
    DATA.mkdir(parents=True, exist_ok=True)
    frame.to_parquet(target)
    return frame
