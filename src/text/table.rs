//! Tables in a command's output: plain text that the browser's command cards can also draw.

pub fn table<const N: usize>(header: [&str; N], rows: impl IntoIterator<Item = [String; N]>) -> String {
    let cell = |text: String| super::line(&text, usize::MAX).replace('|', "\\|");
    let rows = rows.into_iter().map(|row| row.map(cell).join(" | "));
    [header.join(" | "), ["---"; N].join(" | ")].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
}
