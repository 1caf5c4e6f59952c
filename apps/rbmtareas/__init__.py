"""El calificador de las tareas: la orden ``rbm-tareas``."""
