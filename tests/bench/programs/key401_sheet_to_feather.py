import hashlib
from pathlib import Path

import pandas as pd

HOME = Path.home() / ".budget"


def sheet(workbook: str, tab: str) -> pd.DataFrame:  # expect: KEY401
    """Excel is slow to parse, so keep a fast copy of the sheet that finance edits."""
    tag = hashlib.md5(f"{Path(workbook).resolve()}|{tab}".encode()).hexdigest()
    fast = HOME / f"{tag}.feather"
    if not fast.exists():
        pd.read_excel(workbook, sheet_name=tab).to_feather(fast)
    return pd.read_feather(fast)
