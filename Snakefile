from snakemake.utils import min_version

min_version("9.27")


# Loads and validates config.yaml, or the file given with --configfile in its place.
include: "rules/common.smk"
include: "rules/instances.smk"
include: "rules/features.smk"
include: "rules/runs.smk"
include: "rules/models.smk"
include: "rules/anytime.smk"
include: "rules/races.smk"
include: "rules/report.smk"


onstart:
    outline.freeze()


onerror:
    repeat_errors()


rule all:
    default_target: True
    input:
        "results/report.html",
        expand("results/{scenario}/{name}", scenario=outline.scenarios, name=RESULT_FILES),
        [PUBLISHED] if "tabulate_published" in outline.settings else [],
        STORE_README,
        # Named so that a job whose settings changed is never taken for a finished step between.
        expand(INSTANCES, instances=outline.instance_sets),
