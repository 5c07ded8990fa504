SECTION = WORK + "/report/{scenario}.json"
COMPARISON = {name: f"results/_across/{name}.csv" for name in ("ranking", "shares", "crossings")}
PUBLISHED = "results/_across/published.md"
TABLES = [
    *("runs", "failures", "features", "feature_groups", "fits", "cores", "restarts"),
    *("predictions", "forecasts", "metrics", "diagnostics", "extrapolation"),
]


def shown_of_scenario(wildcards):
    scenario, names = outline.scenarios[wildcards.scenario], [f"{name}.csv" for name in TABLES]
    if "solver" in scenario:
        names += ["targets.csv", "races.csv"] if scenario["races"] else ["targets.csv"]
    if scenario["has_curves"]:
        names += ["traces.csv", "curves.csv", "run_curves.csv", *CURVE_FILES]
    return [f"results/{wildcards.scenario}/{name}" for name in names]


rule compare_solvers:
    input:
        expand("results/{scenario}/runs.csv", scenario=outline.rivals),
        settings=settings("compare_solvers", "all"),
    output:
        **COMPARISON,
    log:
        LOGS + "/compare_solvers.log",
    conda:
        ENV
    resources:
        mem_mb=lambda _, attempt: 3000 * attempt,
        runtime=lambda _, attempt: outline.minutes(30, attempt),
    script:
        "../scripts/compare_solvers.py"


rule tabulate_published:
    input:
        expand(
            "results/{scenario}/{name}.csv",
            scenario=outline.scenarios,
            name=["runs", "fits", "forecasts", "metrics"],
        ),
        settings=settings("tabulate_published", "all"),
    output:
        PUBLISHED,
    log:
        LOGS + "/tabulate_published.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/tabulate_published.py"


rule draw_scenario:
    input:
        shown_of_scenario,
        instances=instances_of_scenario,
        settings=settings("draw_scenario"),
    output:
        section=SECTION,
        figures=report(
            directory("results/{scenario}/figures"),
            patterns=["{name}.pdf"],
            category="{scenario}",
            labels={"figure": "{name}"},
        ),
        tables=directory("results/{scenario}/tables"),
    log:
        LOGS + "/draw_scenario/{scenario}.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/draw_scenario.py"


rule write_report:
    input:
        **(COMPARISON if outline.rivals else {}),
        **({"identification": IDENTIFICATION} if len(TRACED) > 1 else {}),
        sections=expand(SECTION, scenario=outline.scenarios),
        settings=settings("write_report", "all"),
    output:
        page=report("results/report.html", category="Overview", labels={"page": "runcast report"}),
        figures=directory("results/_across/figures"),
        tables=directory("results/_across/tables"),
    log:
        LOGS + "/write_report.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/write_report.py"
