"""The classifiers. `registry` lists them; `core.estimators` offers them to scikit-learn."""
