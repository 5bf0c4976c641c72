"""What an analyst would write for the Telco file: `python -m benchmarks.plain_script FILE.csv`."""

import sys

import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler


def main(path: str) -> None:
    X = pd.read_csv(path, na_values=" ").drop(columns="customerID")
    y = X.pop("Churn")
    encoder = make_column_transformer(
        (make_pipeline(SimpleImputer(), StandardScaler()), make_column_selector(dtype_include="number")),
        remainder=OneHotEncoder(handle_unknown="ignore", sparse_output=False),
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    for model in (LogisticRegression(), HistGradientBoostingClassifier(), RandomForestClassifier()):
        print(model, cross_val_score(make_pipeline(encoder, model), X, y, cv=folds, scoring="roc_auc").mean())


if __name__ == "__main__":
    main(sys.argv[1])
