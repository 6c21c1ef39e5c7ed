"""Reads CSV and Parquet files with DuckDB, and prints each as a line of JSON."""

import json
import sys

import duckdb


def read(path: str) -> dict:
    is_csv = path.endswith(".csv")
    source = "read_csv(?)" if is_csv else "read_parquet(?)"
    table = duckdb.execute(f"select * from {source}", [path])
    types = {name: str(kind) for name, kind, *_ in table.description}
    rows = [
        {name: cell for name, cell in zip(types, row, strict=True) if cell is not None}
        for row in table.fetchall()
    ]
    content = {"types": types, "rows": rows}
    if not is_csv:
        query = "select key, value from parquet_kv_metadata(?)"
        metadata = dict(duckdb.execute(query, [path]).fetchall())
        content["summary"] = json.loads(metadata[b"motetrace.summary"])
    return content


if __name__ == "__main__":
    for argument in sys.argv[1:]:
        print(json.dumps(read(argument), default=list))
