//! Which of a provider's refusals mean that the prompt is too large.

use serde_json::{from_value, json};

use crate::plan::Refusal;

fn is_overflow(code: &str, message: &str) -> bool {
    from_value::<Refusal>(json!({ "code": code, "message": message })).unwrap().is_overflow()
}

#[test]
fn an_overflow_is_known_in_many_wordings() {
    for message in [
        "Prompt exceeds max length",
        "prompt is too long: 213462 tokens > 200000 maximum",
        "Input token exceed the limit",
        "the request exceeds the available context size, try increasing it",
        r#"400 {"error":{"type":"exceed_context_size_error"}}"#,
        "Input is too long for requested model.",
        "The input token count (1196265) exceeds the maximum number of tokens allowed (1048575).",
        "prompt token count of 140000 exceeds the limit of 128000",
        "input length and `max_tokens` exceed context limit: 188240 + 21333 > 200000",
        "Your request exceeded model token limit: 131072",
        "This model's maximum prompt length is 131072 but the request contains 537812 tokens.",
        "Please reduce the length of the messages or completion.",
        "Range of input length should be [1, 30720]",
        "Total tokens of image and text exceed max message tokens.",
        "The decoder prompt (length 9000) is longer than the maximum model length of 8192.",
        "Input validation error: `inputs` tokens + `max_new_tokens` must be <= 4096.",
        "Prompt 超长",
        "输入内容过长，请缩短后重试",
        "输入的 token 数量超过了模型的限制",
        "请求超出了模型的最大上下文长度",
    ] {
        assert!(is_overflow("INVALID_REQUEST", message), "{message}");
    }
}

#[test]
fn other_talk_of_tokens_and_sizes_is_no_overflow() {
    for message in [
        "Input tokens exceed the rate limit of your organization",
        "This request would exceed the input token limit of 30,000 per minute",
        "Prompt tokens exceeded your TPM",
        "Too many tokens, please wait before trying again.",
        "输入 token 数超过每分钟限制",
        "max_tokens: 100000 > 64000, which is the maximum allowed number of output tokens",
        r#"400 {"error":{"message":"max_tokens exceeds the limit"}}"#,
        "Range of max_tokens should be [1, 8192]",
        "Invalid 'messages[3].tool_calls[0].id': string too long.",
        "messages.0.content.1.image.source.base64: image exceeds 5 MB maximum",
        "context deadline exceeded",
    ] {
        assert!(!is_overflow("INVALID_REQUEST", message), "{message}");
    }
    assert!(!is_overflow("RATE_LIMIT", "Input token exceed the limit"));
}
