"""A formula in other languages. The core writes the operators; these modules add the names and what surrounds them."""
