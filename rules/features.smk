SOURCE_FEATURES = WORK + "/features/{instances}/{source}.json"


rule compute_features:
    input:
        instances=INSTANCES,
        settings=settings("compute_features", "{instances}/{source}"),
    output:
        SOURCE_FEATURES,
    log:
        LOGS + "/compute_features/{instances}/{source}.log",
    priority: 1
    conda:
        ENV
    threads: cores_here
    resources:
        **per_instance(minutes_each=0.1),
    script:
        "../scripts/compute_features.py"


rule join_features:
    input:
        names=lambda wildcards: (
            INSTANCES.format(**SOLVING[wildcards.scenario])
            if wildcards.scenario in SOLVING
            else f"results/{wildcards.scenario}/runs.csv"
        ),
        settings=settings("join_features"),
        sources=lambda wildcards: expand(
            SOURCE_FEATURES,
            instances=outline.scenarios[wildcards.scenario]["instances"],
            source=outline.scenarios[wildcards.scenario]["sources"],
        ),
    output:
        **scenario_files("features.csv", "feature_groups.csv"),
    log:
        LOGS + "/join_features/{scenario}.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/join_features.py"
