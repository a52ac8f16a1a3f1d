"""Makes the folder of public training data: `textling data fetch`."""
