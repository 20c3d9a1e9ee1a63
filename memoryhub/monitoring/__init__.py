"""How the service is doing: logs, metrics, health checks and the doctor."""
