# The dependencies of pyproject.toml that jobs import. A test keeps the two in step.
# They come from PyPI, which has builds for a new Python sooner than conda-forge.
channels:
  - conda-forge
dependencies:
  - python=3.15
  - pip
  - pip:
      - jinja2>=3.1
      - matplotlib>=3.11
      - numba>=0.68
      - numpy>=2.5
      - osmium>=4.4
      - pandas>=3.1
      - psutil>=7.2
      - pyarrow>=27
      - pydantic>=2.14
      - python-sat>=1.9.dev29
      - pyyaml>=6.0
      - scikit-learn>=1.10
      - scipy>=1.18
      - threadpoolctl>=3.8
