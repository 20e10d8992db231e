"""Colours, shared with the report. Blue and red are kept for the signs of ties."""

INK, MUTED, RULE = "#1f2933", "#5f6b7a", "#c9d0d8"
POSITIVE, NEGATIVE, NEUTRAL = "#2563a8", "#cf3a3a", "#bcc3cc"
GROUPS = (
    "#0f9488",
    "#ee9b1f",
    "#7b52c0",
    "#e377ae",
    "#8cb83a",
    "#57b6e8",
    "#96603a",
    "#3d4a5c",
    "#d9cb3c",
    "#9c2f6b",
)
