"""Moot beside LangGraph, AutoGen and AG2, on one workload against one mock model server."""
