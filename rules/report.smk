rule write_report:
    input:
        expand(
            "results/{scenario}/{table}.csv",
            scenario=outline.scenarios,
            table=[
                "runs",
                "failures",
                "features",
                "feature_groups",
                "fits",
                "predictions",
                "forecasts",
                "metrics",
                "diagnostics",
                "extrapolation",
            ],
        ),
        expand("results/{scenario}/targets.csv", scenario=SOLVING),
        expand(INSTANCES, instances=outline.instance_sets),
        expand(
            "results/{scenario}/{table}",
            scenario=TRACED,
            table=["curves.csv", "run_curves.csv", *CURVE_FILES],
        ),
        [IDENTIFICATION] if TRACED else [],
        settings=settings("write_report", "all"),
    output:
        "results/report.html",
    log:
        LOGS + "/write_report.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/write_report.py"
