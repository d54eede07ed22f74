"""The figures, each as plain Plotly JSON that the page and a notebook draw alike."""
