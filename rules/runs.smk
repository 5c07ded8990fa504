# Solving goes in rounds: plan what the store lacks, let time-boxed workers make it, plan again.
# The plan that finds nothing missing holds the scenario's tables. Runs themselves are never outputs.
# Peers, whose runs may move each other's targets, go in step and end together.

IDENTITY = WORK + "/solvers/{solver}.json"
PLAN = WORK + "/runs/{scenario}/{round}/plan"
RECEIPT = WORK + "/runs/{scenario}/{round}/{worker}.done"
TRIAL = WORK + "/trials/{scenario}.csv"


def plan_of(scenario, round):
    return Path(checkpoints.plan_round.get(scenario=scenario, round=round).output[0])


def workers_of(scenario, round):
    return range(read_json(plan_of(scenario, round) / "round.json")["workers"])


def before_round(wildcards):
    name, round = wildcards.scenario, int(wildcards.round)
    scenario = outline.scenarios[name]
    needs = {"instances": INSTANCES.format(**scenario)}
    if outline.solvers[scenario["solver"]]["external"]:
        needs["identity"] = IDENTITY.format(**scenario)
    needs["trusted"] = expand(IDENTITY, solver=scenario["trusted"])
    if len(scenario["peers"]) > 1:
        needs["leaders"] = expand(PLAN, scenario=scenario["after"], round=round)
    elif round == 0:
        needs["turn"] = [ancient(f"results/{other}/runs.csv") for other in scenario["after"]]
    if round > 0:
        needs["previous"] = PLAN.format(scenario=name, round=round - 1)
        needs["receipts"] = [
            RECEIPT.format(scenario=peer, round=round - 1, worker=worker)
            for peer in scenario["peers"]
            for worker in workers_of(peer, round - 1)
        ]
    return needs


def final_plan(wildcards):
    round = 0
    while any(workers_of(peer, round) for peer in SOLVING[wildcards.scenario]["peers"]):
        round += 1
    return str(plan_of(wildcards.scenario, round))


def worker_minutes(wildcards, input, attempt):
    return outline.minutes(read_json(Path(input.plan, "round.json"))["minutes"], attempt)


rule identify_solver:
    input:
        settings("identify_solver", "{solver}"),
    output:
        IDENTITY,
    log:
        LOGS + "/identify_solver/{solver}.log",
    localrule: True
    conda:
        lambda wildcards: solver_environment(wildcards.solver)
    params:
        launch=lambda wildcards: launcher(wildcards.solver, "identify_solver"),
    shell:
        "{params.launch} {input:q} {output:q} {log:q}"


checkpoint plan_round:
    input:
        unpack(before_round),
        settings=settings("plan_round"),
    output:
        directory(PLAN),
    log:
        LOGS + "/plan_round/{scenario}/{round}.log",
    localrule: True
    conda:
        ENV
    resources:
        # A resource, because a change in the number of cores is no reason to plan again.
        at_once=lambda _: workflow.cores if workflow.local_exec else PILOT_WORKERS_ON_A_CLUSTER,
    script:
        "../scripts/plan_round.py"


# A rule for each scenario, so that what it leaves unset falls to the profile's defaults.
for number, (name, scenario) in enumerate(SOLVING.items(), 1):

    rule:
        name:
            f"solve_{number}_" + name.translate(str.maketrans(".+=-", "____"))
        input:
            plan=lambda wildcards, name=name: str(plan_of(name, wildcards.round)),
        output:
            RECEIPT.replace("{scenario}", name),
        log:
            f"{LOGS}/solve/{name}/{{round}}-{{worker}}.log",
        conda:
            solver_environment(scenario["solver"])
        resources:
            **scenario["placement"],
            mem_mb=lambda _, attempt, base=scenario["worker_mb"]: base + 2000 * (attempt - 1),
            runtime=worker_minutes,
        params:
            launch=launcher(scenario["solver"], "solve"),
        shell:
            "{params.launch} {input.plan:q}/{wildcards.worker}.json {output:q} {log:q}"


rule collect_runs:
    input:
        final_plan,
    output:
        **scenario_files("runs.csv", "failures.csv", "traces.csv", "targets.csv"),
    log:
        LOGS + "/collect_runs/{scenario}.log",
    wildcard_constraints:
        scenario=any_of(SOLVING),
    localrule: True
    conda:
        ENV
    shell:
        "cp {input:q}/*.csv results/{wildcards.scenario:q}/ 2> {log:q}"


rule import_runs:
    input:
        settings=settings("import_runs"),
    output:
        **scenario_files("runs.csv", "failures.csv"),
    log:
        LOGS + "/import_runs/{scenario}.log",
    wildcard_constraints:
        scenario=any_of(
            name
            for name, s in outline.scenarios.items()
            if name not in SOLVING and not s["has_curves"]
        ),
    localrule: True
    conda:
        ENV
    script:
        "../scripts/import_runs.py"


rule try_solver:
    input:
        settings("try_solver"),
    output:
        TRIAL,
    log:
        LOGS + "/try_solver/{scenario}.log",
    localrule: True
    conda:
        lambda wildcards: solver_environment(outline.scenarios[wildcards.scenario]["solver"])
    params:
        launch=lambda wildcards: launcher(
            outline.scenarios[wildcards.scenario]["solver"], "try_solver"
        ),
    shell:
        "{params.launch} {input:q} {output:q} {log:q}"


rule try_solvers:
    """What `runcast check` runs."""
    input:
        expand(TRIAL, scenario=SOLVING),
        expand(IDENTITY, solver=[name for name, s in outline.solvers.items() if s["external"]]),
