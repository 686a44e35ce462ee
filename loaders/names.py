"""The usual names of columns. Where several are present, the earlier name wins."""

import functools
import re


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


ROLES = {
    "item": _names(
        "id item_id question_id qid q_id sample_id example_id problem_id pid doc_id instance_id data_id case_id "
        "task_id uid unique_id uuid item index idx image_id img_id"
    ),
    "benchmark": _names("benchmark benchmark_name"),
    "model": _names("model model_name model_id vlm llm"),
    "condition": _names("condition experimental_condition intervention perturbation setting"),
    "repeat": _names("repeat epoch repetition rep replicate repeat_id seed sample_index sample_idx rollout"),
    "rater": _names("rater rater_id participant participant_id prolific_pid worker_id"),
    "question": _names("question question_text problem query prompt instruction input"),
    "options": _names("options choices"),
    "reference": _names(
        "reference ground_truth groundtruth gt gt_answer gold gold_answer reference_answer correct_answer "
        "true_answer expected expected_answer expected_output target truth answer answers label"
    ),
    "reply": _names(
        "response reply model_response raw_response model_output raw_output output completion generation "
        "full_prediction generated_answer llm_response llm_output vlm_response response_text output_text "
        "generated_text prediction model_prediction model_answer predicted_answer pred_answer predicted predict pred"
    ),
    "answer": _names(
        "extracted_answer parsed_answer final_answer model_answer predicted_answer pred_answer prediction "
        "parsed_pred parsed_ans model_prediction extraction extracted parsed predicted pred"
    ),
    "error": _names("error error_message api_error exception err"),
    "picture": _names(
        "image image_path picture img img_path image_file image_name image_filename picture_path photo "
        "images image_paths pictures image_url file_name filename"
    ),
    "cluster": _names("cluster cluster_id image_id img_id picture_id video_id video_name video_path video"),
    "judge": _names("judge judge_name judge_model grader scorer evaluator"),
    "metric": _names("metric metric_name"),
}

VERDICTS = _names(
    "is_correct correct true_false hit verdict judgement judgment correctness success passed is_right if_right"
)
SCORES = (*VERDICTS, *_names("score accuracy acc exact_match em grade match accuracy_reward acc_reward reward f1 anls"))
JUDGE_GROUPS = (*VERDICTS, "verdicts", "judges", "judgements", "judgments")  # objects of judge -> verdict
METRIC_GROUPS = ("scores", "metrics")
# In the name of a number that may lie between 0 and 1, and yet is no share of right answers.
SIDE_FIGURE = re.compile(
    r"(^|_)(?!.*_(acc|accuracy|correct)$)"
    r"(latency|seconds|time|duration|energy|joules|cost|tokens|confidence|prob|probability|entropy|wer|cer|loss)(_|$)"
)

MEASURES = {
    "tokens": _names(
        "output_tokens completion_tokens response_tokens tokens n_tokens num_tokens token_count generated_tokens"
    ),
    "reasoning_tokens": _names("reasoning_tokens thinking_tokens"),
    "input_tokens": _names("input_tokens prompt_tokens"),
    "total_tokens": ("total_tokens",),
    "seconds": _names("seconds latency latency_s duration elapsed response_time"),
    "milliseconds": _names("latency_ms duration_ms response_time_ms"),
    "confidence": ("confidence",),
    "cost": ("cost",),
}

# About the response, not the item, even where one run is all there is to compare.
NOT_FACETS = _names(
    "finish_reason stop_reason status timestamp created created_at time date judge judge_model attempt retries "
    "run run_id temperature log explanation rationale reasoning answer_id"
)
ORDER = _names("order trial trial_index trial_number trial_num presentation_order")  # of a rater's answers
RERUNS = _names("run run_id run_name trial iteration sample")  # may tell apart rows of one id
SETTINGS = _names("run run_id temperature")  # no facets, yet rows of one id may differ in them
DETAILS = _names("solution hint")
SUBSETS = _names("dataset task subset split category subject")  # ids may start again in each
TOTALS = _names("total count n num_samples n_samples num_items n_items num_questions")  # mark a summary
TRAINING = _names("loss train_loss val_loss eval_loss lr learning_rate")  # mark a log of training
MAIN_FACETS = _names("category subject type task topic domain question_type")

KNOWN = frozenset(name for names in (*ROLES.values(), SCORES, MAIN_FACETS, TOTALS) for name in names)


@functools.lru_cache(4096)
def normal(name: str) -> str:
    """`Question ID`, `questionId` and `question-id` are all `question_id`."""
    return re.sub(r"[\W_]+", "_", re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name)).strip("_").lower()
