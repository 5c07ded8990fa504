import pandas as pd

from runcast.report.latex import to_latex


def test_names_stay_text():
    table = pd.DataFrame(
        {"a_b": ["[x]* 50% & \\input{/etc}$^\n#~"], "n": [12345.6], "m": [float("nan")]}
    )
    assert to_latex(table).splitlines()[::2] == [
        r"\begin{tabular}{lrr}",
        r"a\_b & n & m \\",
        r"{[}x{]}{*} 50\% \& \textbackslash{}input\{/etc\}\$"
        r"\textasciicircum{} \#\textasciitilde{} & 12,346 & -- \\",
        r"\end{tabular}",
    ]
