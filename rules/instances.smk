rule open_store:
    """Only the README is declared, since Snakemake deletes outputs. Without it, runs are replanned."""
    output:
        STORE_README,
    log:
        LOGS + "/open_store.log",
    localrule: True
    conda:
        ENV
    script:
        "../scripts/open_store.py"


rule list_instances:
    input:
        STORE_README,
        settings=settings("list_instances", "{instances}"),
    output:
        INSTANCES,
    log:
        LOGS + "/list_instances/{instances}.log",
    priority: 1  # or it waits for all cores to fall idle behind the workers of another scenario
    conda:
        ENV
    threads: cores_here
    resources:
        **per_instance(minutes_each=0.1),
    script:
        "../scripts/list_instances.py"
