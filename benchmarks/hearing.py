"""Questions spoken by a Piper voice and heard by Whisper. Needs piper-tts, transformers, torch."""

import json
from functools import cache
from pathlib import Path

import numpy as np

VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
RECOGNISER = "openai/whisper-base"
BEST = 4
_RATE = 16_000
_PROMPT = ["<|startoftranscript|>", "<|en|>", "<|transcribe|>", "<|notimestamps|>"]


def transcripts(texts: list[str], cache_file: Path) -> list[list[str]]:
    """Each text's n-best list. Those in the file are not made again."""
    heard = json.loads(cache_file.read_text("utf-8")) if cache_file.exists() else {}
    for text in texts:
        if text not in heard:
            heard[text] = _hear(_speak(text))
            cache_file.write_text(json.dumps(heard, indent=1), "utf-8")
    return [heard[text] for text in texts]


@cache
def _voice() -> object:
    from huggingface_hub import hf_hub_download
    from piper import PiperVoice

    files = (hf_hub_download("rhasspy/piper-voices", name) for name in (VOICE, f"{VOICE}.json"))
    return PiperVoice.load(*files)


@cache
def _recogniser() -> tuple:
    from transformers import WhisperForConditionalGeneration, WhisperProcessor

    kinds = WhisperProcessor, WhisperForConditionalGeneration
    return tuple(kind.from_pretrained(RECOGNISER) for kind in kinds)


def _speak(text: str) -> np.ndarray:
    from scipy.signal import resample_poly

    chunks = list(_voice().synthesize(text))
    audio = np.concatenate([chunk.audio_float_array for chunk in chunks])
    return resample_poly(audio, _RATE, chunks[0].sample_rate)


def _hear(audio: np.ndarray) -> list[str]:
    import torch
    from transformers import GenerationMixin

    processor, model = _recogniser()
    # Whisper's own `generate` returns the best beam alone.
    beams = GenerationMixin.generate(
        model,
        processor(audio, sampling_rate=_RATE, return_tensors="pt").input_features,
        decoder_input_ids=torch.tensor([processor.tokenizer.convert_tokens_to_ids(_PROMPT)]),
        num_beams=BEST,
        num_return_sequences=BEST,
        max_new_tokens=40,
    )
    texts = processor.batch_decode(beams, skip_special_tokens=True)
    return list(dict.fromkeys(text.strip() for text in texts))
