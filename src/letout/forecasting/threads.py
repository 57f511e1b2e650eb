"""Keeping the model's linear algebra on one thread."""

import scipy.linalg  # noqa: F401 (its BLAS must be loaded to be found)
from threadpoolctl import ThreadpoolController

# The matrices are small, and NumPy's and SciPy's thread pools would spin against each other and against LightGBM.
on_one_thread = ThreadpoolController().wrap(limits=1, user_api="blas")
