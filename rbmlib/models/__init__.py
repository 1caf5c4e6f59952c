"""Lo que todo modelo ajustado necesita: validar sus ajustes, guardarse y mostrar su avance."""
