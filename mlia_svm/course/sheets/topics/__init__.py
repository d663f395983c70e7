"""The hand calculations, in the order in which a sheet sets them."""

from mlia_svm.course.sheets.topics import bias, clipping, gap, pegasos, step

TOPICS = {
    "step": step.TOPIC,
    "clipping": clipping.TOPIC,
    "bias": bias.TOPIC,
    "gap": gap.TOPIC,
    "pegasos": pegasos.TOPIC,
}
