RACES = WORK + "/races/{scenario}/{cores}.csv"


# A rule for each scenario and width, since a job's cores are best known before it is scheduled.
for number, (name, scenario) in enumerate(SOLVING.items(), 1):
    for width in scenario["races"]:

        rule:
            name:
                f"race_{number}_on_{width}"
            input:
                settings=outline.settings["race"][name],
                instances=INSTANCES.format(**scenario),
                targets=f"results/{name}/targets.csv",
            output:
                RACES.format(scenario=name, cores=width),
            log:
                f"{LOGS}/race/{name}/{width}.log",
            conda:
                solver_environment(scenario["solver"])
            threads: width
            resources:
                **scenario["placement"],
                mem_mb=scenario["worker_mb"] * width,
                runtime=outline.minutes(scenario["race_minutes"], 1),
            params:
                launch=launcher(scenario["solver"], "race"),
                width=width,
            shell:
                "{params.launch} {input:q} {params.width} {threads} {output:q} {log:q}"


rule collect_races:
    input:
        races=lambda wildcards: expand(
            RACES, scenario=wildcards.scenario, cores=SOLVING[wildcards.scenario]["races"]
        ),
    output:
        **scenario_files("races.csv"),
    log:
        LOGS + "/collect_races/{scenario}.log",
    localrule: True
    conda:
        ENV
    shell:
        "awk 'NR == 1 || FNR > 1' {input:q} > {output:q} 2> {log:q}"
