# Snakemake applies these to every run of this workflow, under any other profile.
# After a SIGKILL the same command has to carry on: redo what was left half-made, and use
# runcast's lock, which dies with its process, in place of Snakemake's.
rerun-incomplete: true
nolock: true
scheduler: greedy
