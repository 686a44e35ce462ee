"""The subtasks of MME (Fu et al. 2023)."""

PARTS = {
    "perception": (
        *("existence", "count", "position", "color", "posters"),
        *("celebrity", "scene", "landmark", "artwork", "ocr"),
    ),
    "cognition": ("commonsense_reasoning", "numerical_calculation", "text_translation", "code_reasoning"),
}
PART_OF = {subtask: part for part, subtasks in PARTS.items() for subtask in subtasks}
