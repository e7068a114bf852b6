"""Compares ways to tell whether a sentence is causal, on the rows that training set aside.

    python benchmarks/methods/causal_sentences.py FILE... [--causes DIR]

The files are those that the tagger was trained on. Each line has the F1 of the causal class, and
its gain over the tagger. The other models have the settings of Pielka et al. (2020), and need
`pip install xgboost-cpu`.
"""

import argparse
from pathlib import Path

from comparison import answers, compare
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import SGDClassifier
from sklearn.pipeline import make_pipeline
from xgboost import XGBClassifier

from tocsin.models.suite import TransformerModels
from tocsin.settings import Settings
from tocsin.training.causes import split
from tocsin.training.evaluation.causes import causes_in
from tocsin.training.evaluation.confusion import class_f1


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--causes", type=Path, help="a tagger's folder, if not the shipped one")
    arguments = parser.parse_args()
    kept, held = split(arguments.files)

    # The paper's "SVM" is trained with the logistic loss, which gives the vote its probabilities.
    svm = make_pipeline(
        TfidfVectorizer(ngram_range=(1, 2), smooth_idf=False),
        SGDClassifier(loss="log_loss", alpha=1e-6, random_state=0),
    )
    trees = make_pipeline(
        TfidfVectorizer(), XGBClassifier(learning_rate=0.3, max_depth=6, n_estimators=100)
    )
    chances = {}
    for name, model in {"TF-IDF and SVM": svm, "TF-IDF and XGBoost": trees}.items():
        model.fit([row.text for row in kept], [row.causal for row in kept])
        chances[name] = model.predict_proba([row.text for row in held])[:, 1]
    chances["their soft vote"] = sum(chances.values()) / len(chances)

    models = TransformerModels(Settings.load(causes=arguments.causes))
    given = {"the tagger": [bool(causes) for causes in causes_in(held, models)]}
    given |= {name: (chance > 0.5).tolist() for name, chance in chances.items()}
    expected = [str(row.causal) for row in held]
    counts = {name: answers(expected, list(map(str, said))) for name, said in given.items()}
    print(f"Causal F1 on {len(held)} rows, {expected.count('True')} of them causal")
    for name, method in counts.items():
        compare(name, class_f1("True"), method, counts["the tagger"])


if __name__ == "__main__":
    main()
