"""A sound server of the test's own, with microphones that hear whatever the test plays."""

import os
import subprocess

from support import eventually

START_TIMEOUT_SECONDS = 60
PIPEWIRE_SETTINGS = {
    # Without real-time priority, a busy computer misses short cycles, and their audio is lost.
    "pipewire/pipewire.conf.d/test.conf": """
        context.properties = { default.clock.min-quantum = 8192, default.clock.max-quantum = 8192 }
    """,
    # The rest keeps WirePlumber away from real devices. Version 0.4 reads Lua, and 0.5 does not.
    "wireplumber/main.lua.d/89-test.lua": """
        for _, monitor in ipairs { alsa_monitor, v4l2_monitor, libcamera_monitor } do
            monitor.enable = function() end
        end
        default_access.properties["enable-flatpak-portal"] = false
    """,
    "wireplumber/bluetooth.lua.d/90-enable-all.lua": "",
    "wireplumber/wireplumber.conf.d/test.conf": """
        wireplumber.profiles = {
            main = {
                hardware.audio = disabled, hardware.bluetooth = disabled, hardware.video-capture = disabled
            }
        }
    """,
}


class VirtualRoom:
    """At first it has one microphone, called "room", which is the default input.

    A microphone called NAME is the source NAME_microphone, which repeats what is played on the sink NAME.
    The sink's own monitor would not do, since Earmark takes a monitor only when the user names it.
    """

    def __init__(self, folder):
        self.address = f"unix:{folder}/socket"
        self.folder = folder
        # The server and its clients find their cookie in the same home folder.
        self.environment = {**os.environ, "HOME": str(folder.parent), "XDG_RUNTIME_DIR": str(folder)}
        self.open()

    def open(self):
        modules = [
            f"module-native-protocol-unix socket={self.folder}/socket auth-anonymous=1",
            # This format is unlike Earmark's own, so that the audio has to be converted.
            "module-null-sink sink_name=room rate=44100 channels=2 format=s24le norewinds=1",
            " ".join(microphone_module("room")),
        ]
        command = ["pulseaudio", "-n", "--exit-idle-time=-1", "--use-pid-file=no"]
        command += [f"--load={module}" for module in modules]
        self.server = subprocess.Popen(command, env=self.environment, stderr=subprocess.DEVNULL)
        eventually(
            lambda: self.control("set-default-source", "room_microphone", check=False) is not None,
            START_TIMEOUT_SECONDS,
        )

    def control(self, *arguments, check=True):
        """Runs pactl, and returns what it printed. Without `check`, a failure returns None."""
        command = ["pactl", "--server", self.address, *arguments]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=check)
        return None if done.returncode else done.stdout.strip()

    def make_default(self, kind, name):
        """`kind` is "source" or "sink". WirePlumber learns of a new device a little later."""

        def is_default():
            self.control(f"set-default-{kind}", name, check=False)
            return self.control(f"get-default-{kind}", check=False) == name

        eventually(is_default)

    def add_output(self, name):
        self.control("load-module", "module-null-sink", f"sink_name={name}", "norewinds=1")

    def add_microphone(self, name, *properties):
        """Returns the number of its module. Unloading that module unplugs the microphone."""
        self.add_output(name)
        return self.control("load-module", *microphone_module(name, *properties))

    def programs_listening(self):
        """The microphones are fed by the server's own modules, which have no client and are not counted."""
        rows = [row.split("\t") for row in self.control("list", "short", "source-outputs").splitlines()]
        return sum(client != "-" for _, _, client, *_ in rows)

    def play(self, file, device="room"):
        command = ["paplay", "--server", self.address, "--device", device, file]
        return subprocess.Popen(command, env=self.environment)

    def close(self):
        self.server.terminate()
        self.server.wait()


class PipeWireRoom(VirtualRoom):
    """The same room on PipeWire, with WirePlumber to choose the defaults and to link the streams.

    Nobody has a cookie here, as on a computer that has never run PulseAudio.
    """

    def open(self):
        self.address = f"unix:{self.folder}/pulse/native"
        for path, content in PIPEWIRE_SETTINGS.items():
            file = self.folder / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(content)
        self.environment = {
            "PATH": os.environ["PATH"],
            **dict.fromkeys(["HOME", "XDG_RUNTIME_DIR", "XDG_CONFIG_HOME"], str(self.folder)),
            **dict.fromkeys(
                ["DBUS_SESSION_BUS_ADDRESS", "DBUS_SYSTEM_BUS_ADDRESS"], f"unix:path={self.folder}/no-bus"
            ),
        }
        self.programs = [self.launch("pipewire")]
        eventually(lambda: self.succeeds("pw-cli", "info", "0"), START_TIMEOUT_SECONDS)
        self.programs += [self.launch("wireplumber"), self.launch("pipewire-pulse")]
        eventually(lambda: self.control("info", check=False), START_TIMEOUT_SECONDS)
        self.add_microphone("room")
        self.make_default("source", "room_microphone")

    def launch(self, program):
        return subprocess.Popen([program], env=self.environment, stderr=subprocess.DEVNULL)

    def succeeds(self, *command):
        return subprocess.run(command, env=self.environment, capture_output=True, check=False).returncode == 0

    def add_output(self, name):
        self.control("load-module", "module-null-sink", f"sink_name={name}")
        eventually(lambda: f"\t{name}.monitor\t" in self.control("list", "short", "sources"))

    def close(self):
        # A frozen or busy program must not hold up the end of the test.
        for program in reversed(self.programs):
            program.kill()
            program.wait()


def microphone_module(name, *properties):
    return [
        "module-remap-source",
        f"master={name}.monitor",
        f"source_name={name}_microphone",
        f"source_properties='device.description={name} {' '.join(properties)}'",
    ]
