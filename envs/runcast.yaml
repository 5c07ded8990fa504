# The dependencies of pyproject.toml that jobs import. A test keeps the two in step.
channels:
  - conda-forge
dependencies:
  - python=3.11
  - jinja2>=3.1
  - matplotlib-base>=3.9
  - numba>=0.61
  - numpy>=2.0
  - pandas>=2.2
  - psutil>=6.0
  - pyarrow>=17
  - pydantic>=2.9
  - pyyaml>=6.0
  - scikit-learn>=1.6
  - scipy>=1.15
  - threadpoolctl>=3.5
  - typing-extensions>=4.12
  - pip
  - pip:
      - osmium>=4.0
      - python-sat>=1.8.dev13
