"""`antmap evaluate` and `antmap sweep`."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from antmap.cli import options
from antmap.cli.paper_options import paper_options, paper_settings, parse_dimensions
from antmap.cli.progress import progress_bars
from antmap.cli.sources import file_options, open_pile
from antmap.cli.terminal import show, show_table
from antmap.common.settings import DISTANCES
from antmap.common.wording import counted

if TYPE_CHECKING:
    from antmap.evaluation.experiment import Experiment, Trial

_COMPARISONS = ("weights", "modifications", "baselines")
_by_folder = click.option("--by-folder", is_flag=True, help="Take each page's top folder as its label.")


@click.command(cls=options.HeadedCommand)
@options.atlas
@click.argument("labels", required=False, type=click.Path())
@_by_folder
@options.as_json
def evaluate(out: str, labels: str | None, by_folder: bool, as_json: bool) -> None:
    """Score the topics in OUT against LABELS, a table with the columns id and label."""
    from antmap import atlas
    from antmap.evaluation.labels import mismatch_notes

    scores = atlas.evaluate(out, labels, by_folder=by_folder)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    rows = [(one.label, one.pages, one.topic, one.precision, one.recall, one.f) for one in scores.classes]
    overall = "Overall", sum(one.pages for one in scores.classes), "", scores.precision, scores.recall, scores.f
    show_table(("Class", "Pages", "Best topic", "Precision", "Recall", "F"), [*rows, overall])
    show()
    counts = ([one.label, *row] for one, row in zip(scores.classes, scores.confusion, strict=True))
    show_table(("Class by topic", *map(str, scores.topics)), counts)
    show()
    show(f"F {scores.f:.4f}   NMI {scores.nmi:.4f}   ARI {scores.ari:.4f}")
    for note in mismatch_notes(scores.unlabelled_pages, scores.unmatched_labels):
        show(note)


@click.command(cls=options.HeadedCommand)
@click.option("--labels", type=click.Path(), help="A table with the columns id and label.")
@_by_folder
@options.output("antmap-sweep", "Replace the files of an earlier sweep.")
@click.option("--dimensions", "sizes", default="300,400,500,600,700,all", metavar="LIST", show_default=True)
@click.option("--runs", type=click.IntRange(1), metavar="N", default=10, help="Runs of each setting.  [default: 10]")
@click.option("--compare", type=click.Choice([*_COMPARISONS, "all"]), multiple=True, help="Add a table.")
@options.seed
@options.jobs
@file_options
@paper_options(without=("dimensions", "distance"))
def sweep(**given: Any) -> None:
    """Run the paper's experiment: each number of dimensions with each distance, many times."""
    from antmap.common.single_file import check_free, write_file
    from antmap.pipeline.sweep import sweep as run
    from antmap.report.experiment import FILES, writers

    compare = _COMPARISONS if "all" in given["compare"] else given["compare"]
    paper = paper_settings(given, ("speeds", "memory", "switches") if "modifications" in compare else ())
    assert paper is not None
    dimensions = list(dict.fromkeys(map(parse_dimensions, given["sizes"].split(","))))
    folder = Path(given["output"])
    seeds = range(given["seed"], given["seed"] + given["runs"])
    pile = open_pile(given)
    for name in FILES:
        check_free(folder / name, given["overwrite"])
    with progress_bars() as progress:
        experiment = run(pile, given["labels"], given["by_folder"], paper, dimensions, compare, seeds, progress)
    _show_experiment(experiment, len(seeds))
    for name, write in writers(experiment).items():
        write_file(folder / name, write, given["overwrite"])
    show(f"Wrote {', '.join(FILES)} to {folder}.")


def _show_experiment(experiment: "Experiment", runs: int) -> None:
    def cell(trial: "Trial") -> str:
        return f"{trial.f:.4f} ± {trial.spread:.4f}" + (f" ({trial.heaps:.1f} heaps)" if trial.heaps else "")

    tables: dict[str, dict[str, list[str]]] = {}
    for trial in experiment.trials:
        tables.setdefault(trial.table, {}).setdefault(trial.setting, []).append(cell(trial))
    for table, rows in tables.items():
        show_table((table.capitalize(), *DISTANCES), ([setting, *cells, ""][:3] for setting, cells in rows.items()))
        show()
    sizes = f"{counted(len(experiment.labels), 'page')} and {counted(experiment.terms, 'term')}"
    show(f"Mean F ± standard deviation over {counted(runs, 'run')}, on {sizes}.")
    if len(tables) > 1:
        show(f"Comparisons are at {experiment.main_dimensions} dimensions.")
    for note in experiment.notes:
        show(note)


COMMANDS = evaluate, sweep
