"""The base class and the layers of trained networks, which play without torch."""
