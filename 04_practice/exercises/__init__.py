"""Yours to edit. Start with: python 04_practice"""
