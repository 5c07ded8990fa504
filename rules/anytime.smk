TRACED = [name for name, scenario in outline.scenarios.items() if scenario["has_curves"]]
IDENTIFICATION = "results/_across/identification.csv"
CURVE_FILES = ["curve_scores.csv", "quality.csv", "progress.csv", "reach.csv"]


rule import_traces:
    input:
        settings=settings("import_traces"),
    output:
        **scenario_files("runs.csv", "failures.csv", "traces.csv"),
    log:
        LOGS + "/import_traces/{scenario}.log",
    wildcard_constraints:
        scenario=any_of(name for name in TRACED if name not in SOLVING),
    localrule: True
    conda:
        ENV
    script:
        "../scripts/import_traces.py"


rule fit_curves:
    input:
        **scenario_files("traces.csv"),
        settings=settings("fit_curves"),
    output:
        **scenario_files("curves.csv", "run_curves.csv"),
    log:
        LOGS + "/fit_curves/{scenario}.log",
    conda:
        ENV
    resources:
        **ANALYSIS,
    script:
        "../scripts/fit_curves.py"


rule forecast_curves:
    input:
        **scenario_files("runs.csv", "traces.csv", "features.csv", "feature_groups.csv"),
        instances=instances_of_scenario,
        settings=settings("forecast_curves"),
    output:
        **scenario_files(*CURVE_FILES),
    log:
        LOGS + "/forecast_curves/{scenario}.log",
    conda:
        ENV
    resources:
        **ANALYSIS,
    script:
        "../scripts/forecast_curves.py"


rule identify_algorithms:
    input:
        expand("results/{scenario}/traces.csv", scenario=TRACED),
        settings=settings("identify_algorithms", "all"),
    output:
        IDENTIFICATION,
    log:
        LOGS + "/identify_algorithms.log",
    conda:
        ENV
    resources:
        mem_mb=lambda _, attempt: 3000 * attempt,
        runtime=lambda _, attempt: outline.minutes(60, attempt),
    script:
        "../scripts/identify_algorithms.py"
