#error "This header cannot be included on its own."
