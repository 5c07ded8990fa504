"""Writes a scenario's figures and LaTeX tables, and its parts of the report."""

from pathlib import Path

from runcast.files import write_json
from runcast.report.curve_results import CurveResults
from runcast.report.page import render_scenario
from runcast.report.results import Results
from runcast.tables import read_table
from runcast.workflow.job import job
from runcast.workflow.traces import read_scenario_traces

with job(snakemake.input.settings, snakemake.log[0]) as settings:
    about, folder = settings["about"], Path("results", snakemake.wildcards.scenario)
    manifests = [read_table(Path(path)) for path in snakemake.input.instances]
    about["credits"] = sorted({credit for listed in manifests for credit in listed.credit.dropna()})
    curves = None
    if about["reading"]:
        curves = CurveResults.read(folder, read_scenario_traces([folder.name], about["reading"]))
    write_json(
        Path(snakemake.output.section), render_scenario(Results.read(folder, about), curves, folder)
    )
