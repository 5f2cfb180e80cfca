"""Indicators, grade scales, strain, the SVD screen and the A-D grid."""
