"""Asking people in private: collections, and the answers that they hand on."""
