"""What joins the package to Snakemake."""
