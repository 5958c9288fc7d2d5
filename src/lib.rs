//! clawbrief briefs an OpenClaw agent before each turn.
