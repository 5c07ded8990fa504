rule fit_distributions:
    input:
        **scenario_files("runs.csv"),
        settings=settings("fit_distributions"),
    output:
        **scenario_files("fits.csv", "cores.csv", "restarts.csv"),
    log:
        LOGS + "/fit_distributions/{scenario}.log",
    conda:
        ENV
    resources:
        **ANALYSIS,
    script:
        "../scripts/fit_distributions.py"


rule cross_validate:
    input:
        **scenario_files("runs.csv", "features.csv", "feature_groups.csv"),
        instances=instances_of_scenario,
        settings=settings("cross_validate"),
    output:
        **scenario_files("predictions.csv", "forecasts.csv", "metrics.csv"),
    log:
        LOGS + "/cross_validate/{scenario}.log",
    conda:
        ENV
    resources:
        **ANALYSIS,
    script:
        "../scripts/cross_validate.py"


rule diagnose_model:
    input:
        **scenario_files("runs.csv", "features.csv", "feature_groups.csv"),
        instances=instances_of_scenario,
        settings=settings("diagnose_model"),
    output:
        **scenario_files("diagnostics.csv", "extrapolation.csv"),
    log:
        LOGS + "/diagnose_model/{scenario}.log",
    conda:
        ENV
    resources:
        **ANALYSIS,
    script:
        "../scripts/diagnose_model.py"


rule train_model:
    input:
        **scenario_files("runs.csv", "features.csv", "feature_groups.csv"),
        instances=instances_of_scenario,
        settings=settings("train_model"),
    output:
        **scenario_files("model.json"),
    log:
        LOGS + "/train_model/{scenario}.log",
    conda:
        ENV
    resources:
        **ANALYSIS,
    script:
        "../scripts/train_model.py"
