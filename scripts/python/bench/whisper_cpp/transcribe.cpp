// transcribe MODEL THREADS LANGUAGE, with 16 kHz floats on standard input.
// Prints the wall and CPU seconds of the transcription, then one segment a line.
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <ctime>
#include <vector>

#include "whisper.h"

int main(int count, char **arguments) {
    if (count != 4) return 2;
    std::vector<float> audio;
    for (float sample; std::fread(&sample, sizeof sample, 1, stdin) == 1;) audio.push_back(sample);
    whisper_context *model = whisper_init_from_file_with_params(arguments[1], whisper_context_default_params());
    if (!model) return 1;
    whisper_full_params options = whisper_full_default_params(WHISPER_SAMPLING_GREEDY);
    options.n_threads = std::atoi(arguments[2]);
    options.language = arguments[3];

    const auto began = std::chrono::steady_clock::now();
    const std::clock_t cpu_before = std::clock();
    if (whisper_full(model, options, audio.data(), static_cast<int>(audio.size())) != 0) return 1;
    const std::chrono::duration<double> wall = std::chrono::steady_clock::now() - began;
    std::printf("%f %f\n", wall.count(), static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC);
    for (int segment = 0; segment < whisper_full_n_segments(model); segment++) {
        std::puts(whisper_full_get_segment_text(model, segment));
    }
    whisper_free(model);
}
