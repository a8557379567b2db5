"""Which depots deliver late? Each one's median and 95th percentile of hours, and the slowest parcel of each.

Parcels come in any order, and those still on their way have no time. The answer is checked against pandas. It needs
pandas, and on a GPU CuPy.
"""

import importlib

import numpy as np
import pandas as pd
import segsort

xp = importlib.import_module("cupy" if segsort.is_available() else "numpy")
COLUMNS = ["median", "p95", "slowest"]


def make_parcels(count: int, depots: int) -> pd.DataFrame:
    random = np.random.default_rng(1)
    depot = (random.zipf(1.3, count) % depots).astype("int32")
    hours = random.lognormal(3 + depot % 7 / 10, 0.5).round(1)
    is_missing = (random.random(count) < 0.1) | (depot == depots - 1)  # the last depot has only just opened
    return pd.DataFrame({"depot": depot, "hours": np.where(is_missing, np.nan, hours)})


def with_segsort(parcels: pd.DataFrame, depots: int) -> pd.DataFrame:
    depot, hours = xp.asarray(parcels["depot"].to_numpy()), xp.asarray(parcels["hours"].to_numpy())
    depot, (hours, parcel) = segsort.sort(depot, values=(hours, xp.arange(len(hours))))
    median, p95 = segsort.quantile(hours, [0.5, 0.95], segment_ids=depot, num_segments=depots, nans="omit")
    _, slowest, is_known = segsort.topk(
        hours, 1, values=parcel, mask=~xp.isnan(hours), segment_ids=depot, num_segments=depots
    )
    columns = median, p95, xp.where(is_known, slowest, np.nan)[:, 0]
    return pd.DataFrame({name: column.tolist() for name, column in zip(COLUMNS, columns, strict=True)})


def with_pandas(parcels: pd.DataFrame, depots: int) -> pd.DataFrame:
    hours = parcels.dropna().groupby("depot")["hours"]
    return pd.concat([hours.median(), hours.quantile(0.95), hours.idxmax()], axis=1, keys=COLUMNS).reindex(
        range(depots)
    )


def main(count: int = 100_000, depots: int = 200) -> None:
    parcels = make_parcels(count, depots)
    answer = with_segsort(parcels, depots)
    np.testing.assert_allclose(answer, with_pandas(parcels, depots), rtol=1e-12)
    print(answer.rename_axis("depot").nlargest(5, "p95").astype({"slowest": int}))
    print(f"All {depots} depots match pandas")


if __name__ == "__main__":
    main()
