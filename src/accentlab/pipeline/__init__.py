"""What ties the library to DVC and Hydra: project folders, configuration and stage inputs."""
