"""Count what the cases cover, and how much of it real shims have confirmed."""

from argparse import Namespace
from pathlib import Path

from conformance.api import snapshots
from conformance.api.device import snapshots as device_snapshots
from conformance.api.owed import listed_reason
from conformance.corpus.load import load_corpus
from conformance.profiles.profile import shipped_profiles
from conformance.results.depth import covered, published_depths, uncovered
from conformance.results.load import load_runs, published_runs
from conformance.results.review import review
from conformance.results.score import confirmed_cases
from conformance.run.flags import Flags, of_a_run, switch, value
from conformance.support.cache import Cache

FLAGS: Flags = {
    "runs": value("RUN", "default: the published runs", Path, [], nargs="*"),
    "--verbose": switch("name what is not covered"),
    **of_a_run("--cases"),
}


def command(given: Namespace) -> None:
    corpus = load_corpus(given.case_folders, Cache())
    every, api = list(corpus.cases.values()), snapshots.functions()
    reviews = [review(run, corpus) for run in load_runs(given.runs or published_runs())]
    confirmed = confirmed_cases([one.current for one in reviews])
    scored = [case for case in every if case.basis != "unspecified"]
    effects = [case for case in scored if case.effects and case.function in api]
    tested = {case.function for case in effects}
    sure = {case.function for case in effects if case.id in confirmed}
    used = {name for p in shipped_profiles() for name in (*p.required, *p.optional) if name in api}
    print(f"{len(every)} cases: {len(scored)} scored, {len(every) - len(scored)} unspecified")
    print(f"{sum(case.id in confirmed for case in scored)} scored cases are confirmed")
    print(f"{len(api)} functions: {len(tested)} with an effect case, {len(sure)} confirmed")
    print(f"{len(used)} functions that the workloads use: {len(used & tested)} with an effect case")
    names = device_snapshots.names()
    on_device = [case for case in scored if case.effects and case.function in names]
    tested_names = {case.function for case in on_device}
    sure_names = {case.function for case in on_device if case.id in confirmed}
    print(
        f"{len(names)} device names: {len(tested_names)} with an effect case,"
        f" {len(sure_names)} confirmed"
    )
    print(f"{len({case.function for case in every} - api.keys() - names.keys())} other subjects")
    depths = published_depths()
    marked = covered(depths, corpus)
    groups = {"pass on a reference": set(marked), "the workloads use": used & marked.keys()}
    for which, group in groups.items():
        marks = [is_covered for name in group for is_covered in marked[name].values()]
        print(
            f"{len(group)} functions that {which}: {sum(marks)} of {len(marks)} parameters covered"
        )
    if given.verbose:
        print(*(f"uncovered: {line}" for line in uncovered(depths, corpus)), sep="\n")
        for name in (name for name in api if name not in tested):
            print(f"untested: {name}: {listed_reason('untested', name)}")
        for name in sorted(names.keys() - tested_names):
            print(f"untested: {name}: only its presence is asked")
        unconfirmed = (tested - sure) | (tested_names - sure_names)
        print(*(f"unconfirmed: {name}" for name in sorted(unconfirmed)), sep="\n")
