import logging
import os

import pandas as pd


def clean_stage(workdir):  # expect: KEY401
    stamp = os.path.join(workdir, "_CLEANED")
    if os.path.exists(stamp):
        logging.info("clean: nothing to do")
        return
    df = pd.read_csv(os.path.join(workdir, "customers.csv"))
    df = df.drop_duplicates("email").dropna(subset=["country"])
    df.to_parquet(os.path.join(workdir, "customers.parquet"))
    open(stamp, "w").close()
