/// In days and smaller units, as in `90d` or `1h30m`.
pub fn format_duration(mut seconds: u32) -> String {
    let mut text = String::new();
    for (unit, length) in [('d', 86_400), ('h', 3600), ('m', 60), ('s', 1)] {
        if seconds >= length || (length == 1 && text.is_empty()) {
            text += &format!("{}{unit}", seconds / length);
            seconds %= length;
        }
    }
    text
}
