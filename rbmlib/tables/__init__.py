"""Qué es cada columna de una tabla, para todos los modelos y el laboratorio."""
