typedef struct {
    float height;
    float speed;
} particle;

kernel void move(global particle* particles, float dt) {
    particles[get_global_id(0)].height += dt * particles[get_global_id(0)].speed;
}
